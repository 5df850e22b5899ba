"""The WSGI entry: `gunicorn app:server`. `python app.py` is the same as `loadstone`."""

if __name__ == "__main__":
    from loadstone_cli import main

    main()
else:
    from loadstone_cli.serving import create_server

    server = create_server()
