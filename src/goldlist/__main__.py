from goldlist.cli import main

main()
