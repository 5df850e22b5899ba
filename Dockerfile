FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/loadstone \
    && /opt/loadstone/bin/pip install --no-cache-dir -c constraints.txt . \
    && cp app.py /opt/loadstone/

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home loadstone \
    && install -d -o loadstone -g loadstone /data
COPY --from=build /opt/loadstone /opt/loadstone
# Everything that is ever written, temporary files included, goes under /data or /dev/shm.
ENV PATH=/opt/loadstone/bin:$PATH \
    LOADSTONE_DATA=/data/store \
    LOADSTONE_CACHE=/data/cache \
    HOME=/data \
    TMPDIR=/dev/shm \
    WEB_CONCURRENCY=2 \
    PORT=8050
USER 10001
WORKDIR /opt/loadstone
VOLUME /data
EXPOSE 8050
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import os, urllib.request; urllib.request.urlopen(f'http://127.0.0.1:{os.environ[\"PORT\"]}/healthz', timeout=4)"]
CMD ["gunicorn", "--threads", "32", "--preload", "app:server"]
