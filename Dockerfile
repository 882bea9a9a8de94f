FROM python:3.12-slim

# CPU builds of PyTorch, which spare the image several gigabytes of CUDA libraries.
RUN pip install --no-cache-dir --index-url https://download.pytorch.org/whl/cpu torch torchvision
COPY pyproject.toml README.md /source/
COPY deixis /source/deixis
RUN pip install --no-cache-dir "/source[postgres]" && rm -r /source \
    && useradd --create-home deixis && install -d -o deixis /data

USER deixis
ENV DEIXIS_HOME=/data/home HF_HOME=/data/models
VOLUME /data
EXPOSE 7860
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7860/health')"]
ENTRYPOINT ["deixis"]
CMD ["serve", "--host", "0.0.0.0", "--port", "7860"]
