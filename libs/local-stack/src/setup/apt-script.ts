/**
 * Installs the packages given as arguments; run by `sh` as root. Debian starts and enables each server
 * that it installs, and makes a PostgreSQL cluster. This prevents or undoes all three.
 */
export const APT_SCRIPT = String.raw`
set -eu
export PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive MUSTER_SETUP=1
policy=/usr/sbin/policy-rc.d
no_cluster=/etc/postgresql-common/createcluster.d/muster-setup.conf

# One setup at a time.
exec 9</etc/apt
flock -w 900 9

new_services=
for service in postgresql nats-server redis-server; do
  [ -e "/lib/systemd/system/$service.service" ] || new_services="$new_services $service"
done

restore() {
  rm -f "$no_cluster"
  if grep -qs MUSTER_SETUP "$policy"; then
    rm "$policy"
    if [ -e "$policy.saved" ]; then mv "$policy.saved" "$policy"; fi
  fi
}

finish() {
  restore
  for service in $new_services; do
    [ -e "/lib/systemd/system/$service.service" ] || continue
    if [ -e "/etc/init.d/$service" ]; then update-rc.d "$service" disable || true; fi
    if command -v systemctl >/dev/null; then
      systemctl --quiet disable "$service.service" || true
    else
      rm -f /etc/systemd/system/*.wants/"$service.service"
    fi
  done
}

restore
trap finish EXIT
trap 'exit 130' HUP INT TERM

# The policy refuses only what this script sets off, so it is harmless if a crash leaves it behind.
verdict=0
if [ -x "$policy" ]; then "$policy" --quiet redis-server start || verdict=$?; fi
if [ "$verdict" != 101 ]; then
  if [ -e "$policy" ]; then mv "$policy" "$policy.saved"; fi
  printf '%s\n' '#!/bin/sh' '[ -z "$MUSTER_SETUP" ] || exit 101' '[ ! -x "$0.saved" ] || exec "$0.saved" "$@"' >"$policy"
  chmod 755 "$policy"
fi

case "$*" in *postgresql*)
  install -d -m 755 /etc/postgresql-common /etc/postgresql-common/createcluster.d
  echo 'create_main_cluster = false' >"$no_cluster"
esac

install_packages() {
  apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "$@" 9<&-
}
# The package lists of a new machine are empty or old. One broken source does not spoil the others.
install_packages "$@" 2>/dev/null || { apt-get update -qq || true; install_packages "$@"; }
`;
