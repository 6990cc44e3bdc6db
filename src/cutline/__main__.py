from cutline.cli.app import main

main()
