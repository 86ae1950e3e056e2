"""Signalling routes between sources and targets, following IMPALA (Chen et al. 2021)."""
