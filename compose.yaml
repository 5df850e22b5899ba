x-loadstone: &loadstone
  image: loadstone
  init: true
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]

services:
  dashboard:
    <<: *loadstone
    build: .
    pull_policy: build
    ports: ["127.0.0.1:8050:8050"]
    environment:
      # A proxy in the same network calls this service by its name.
      LOADSTONE_ALLOWED_HOSTS: "dashboard,${LOADSTONE_ALLOWED_HOSTS:-}"

  refresh:
    <<: *loadstone
    pull_policy: never
    depends_on: [dashboard]
    command: ["loadstone", "refresh", "--nightly"]
    healthcheck:
      test: ["CMD", "loadstone", "status"]
      interval: 1h
      # It loads the data while a refresh may be using the processor. The image allows 5 seconds.
      timeout: 2m
      start_period: 1h

volumes:
  data:
