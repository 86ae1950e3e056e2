from pathloom.cli import main

main()
