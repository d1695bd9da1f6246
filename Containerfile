# An image for klique's Kubernetes Jobs: see docs/remote.md. klique itself is not in it, since each run sends its own.

# Any Debian or Ubuntu with Node 20.17 or later, and npm.
ARG BASE=node:22-bookworm-slim
FROM ${BASE}

# Debian packages that your checks need.
ARG PACKAGES=""
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates gh git procps tmux ${PACKAGES} \
  && rm -rf /var/lib/apt/lists/*

# Agents go outside the home folder, which is on the Job's volume and starts empty.
ARG AGENTS="@anthropic-ai/claude-code"
RUN npm install --global ${AGENTS} && npm cache clean --force

# With GH_TOKEN in the Secret, git can push to GitHub over HTTPS.
RUN git config --system credential.https://github.com.helper '!gh auth git-credential'

# The pod runs as user 1000, and some programs want that user to have a name.
RUN getent passwd 1000 || useradd --uid 1000 klique
USER 1000
