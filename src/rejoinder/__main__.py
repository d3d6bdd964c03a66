from rejoinder.cli.main import main

main()
