from cellwarden_app.cli import main

main()
