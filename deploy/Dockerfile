FROM python:3.13-slim

ARG EXTRAS=""
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --root-user-action=ignore --constraint /source/constraints.txt "/source${EXTRAS}"
COPY --chmod=755 deploy/agentloft-prepare /usr/local/bin/

# A new volume takes this mode, so that whichever user compose names can make a folder in it.
RUN install --directory --mode=1777 /data
# As a link, it would let the host's zone be mounted over the file for UTC.
RUN rm -f /etc/localtime
ENV AGENTLOFT_HOME=/data/agentloft PYTHONUNBUFFERED=1
USER 1000:1000
CMD ["agentloft", "--help"]
