from povspec.cli import main

main()
