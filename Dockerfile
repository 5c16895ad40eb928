# docker build -t cnvlet . See docs/install.md.
FROM python:3.14-slim

# Nextflow measures its tasks with ps, and pyBigWig is compiled as it is installed.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends procps gcc libc6-dev zlib1g-dev \
    && rm -rf /var/lib/apt/lists/*

COPY . /tmp/cnvlet
RUN pip install --no-cache-dir /tmp/cnvlet \
    && rm -rf /tmp/cnvlet \
    && python -m cnvlet.tools.precompile

# No ENTRYPOINT, since workflow engines run a shell in the image.
CMD ["cnvlet", "--help"]
