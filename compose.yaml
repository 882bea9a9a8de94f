# Set DEIXIS_LOGIN and POSTGRES_PASSWORD in the environment, then: docker compose up
services:
  deixis:
    build: .
    command:
      - serve
      - --host=0.0.0.0
      - --port=7860
      - "--set=checkpoints={use: postgres, url: 'postgresql://deixis@postgres/deixis'}"
      - --set=store.url=postgresql://deixis@postgres/deixis
    environment:
      DEIXIS_LOGIN: ${DEIXIS_LOGIN:?set it to name:password}
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it}
    ports: ["127.0.0.1:7860:7860"]
    volumes: ["data:/data"]
    depends_on:
      postgres: {condition: service_healthy}
    restart: unless-stopped
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: deixis
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=deixis]
      interval: 2s
      retries: 30
    restart: unless-stopped
volumes:
  data:
  postgres:
