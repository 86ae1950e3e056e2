"""The local web app and its JSON API. docs/web.md describes both."""
