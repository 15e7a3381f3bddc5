#!/bin/bash
# A private ClickHouse cluster "perfd" with two shards on loopback, for tests and benchmarks.
#
#   clickhouse-testbed.sh start DIR     DIR/urls gets each shard's URL, one a line. A third word is
#                                       another name for the cluster, or "" for none
#   clickhouse-testbed.sh down DIR N    kills shard 1 or 2
#   clickhouse-testbed.sh up DIR N      starts it again, with its data and ports
#   clickhouse-testbed.sh stop DIR
#
# The accounts are those of docs/engine.md, and DIR/NAME.conf has the credentials of each: admin
# may do anything, staff reads all runs, kim only those of kim, and guest none. The profile of
# careless skips shards that are down, and that of hasty cuts long answers short.
# Logs are in DIR/1 and DIR/2.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

die() { echo "clickhouse-testbed: $*" >&2; exit 1; }

# True if the shard's process lives. A recycled PID is never taken for it.
alive() { grep -qzxF -- "--config-file=$dir/$1/config.xml" "/proc/$(<"$dir/$1/pid")/cmdline"; } 2>/dev/null

# Prints the first of four consecutive unused ports, below the ephemeral range and Slurm's testbed.
free_ports() {
    local p used
    used=$(cat /proc/net/tcp /proc/net/tcp6 2>/dev/null || true)
    while :; do
        p=$((12000 + RANDOM % 2000 * 4))
        grep -qE "$(printf ':(%04X|%04X|%04X|%04X) ' "$p" $((p + 1)) $((p + 2)) $((p + 3)))" \
            <<<"$used" || break
    done
    echo "$p"
}

# account NAME PROFILE [DATABASE]: prints its part of users.xml, and writes its credentials.
account() {
    local password=$1-$secret
    (umask 077 && printf '[engine]\nuser = %s\npassword = %s\n' "$1" "$password" >"$dir/$1.conf")
    [[ $1 != kim ]] || echo "database = $3" >>"$dir/$1.conf"
    echo "<$1><password>$password</password><profile>$2</profile><quota>default</quota>"
    echo "<networks><ip>127.0.0.1</ip></networks>"
    [[ -z ${3-} ]] || echo "<allow_databases><database>$3</database></allow_databases>"
    echo "</$1>"
}

write_users() {
    cat >"$dir/users.xml" <<END
<yandex>
  <profiles>
    <default><background_pool_size>2</background_pool_size>
      <max_memory_usage_for_all_queries>1000000000</max_memory_usage_for_all_queries>
      <background_schedule_pool_size>1</background_schedule_pool_size>
      <connect_timeout_with_failover_ms>30000</connect_timeout_with_failover_ms></default>
    <reader><readonly>1</readonly><prefer_localhost_replica>0</prefer_localhost_replica>
      <enable_optimize_predicate_expression>1</enable_optimize_predicate_expression></reader>
    <careless><skip_unavailable_shards>1</skip_unavailable_shards></careless>
    <hasty><result_overflow_mode>break</result_overflow_mode></hasty>
  </profiles>
  <quotas><default/></quotas>
  <users>
$(account default default)
$(account admin default)
$(account careless careless)
$(account hasty hasty)
$(account staff reader perfd)
$(account kim reader perfd_of_kim)
$(account guest reader default)
  </users>
</yandex>
END
}

# write_config N FIRST_PORT
write_config() {
    local home=$dir/$1 port shards=
    for port in $(($2 + 1)) $(($2 + 3)); do
        shards+="<shard><replica><host>127.0.0.1</host><port>$port</port><user>admin</user>"
        shards+="<password>admin-$secret</password></replica></shard>"
    done
    port=$(($2 + 2 * $1 - 2))
    mkdir -p "$home"
    echo "http://127.0.0.1:$port" >>"$dir/urls"
    cat >"$home/config.xml" <<END
<yandex>
  <logger><level>information</level><log>$home/log</log></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>$port</http_port>
  <tcp_port>$((port + 1))</tcp_port>
  <path>$home/data/</path>
  <tmp_path>$home/tmp/</tmp_path>
  <users_config>$dir/users.xml</users_config>
  <default_profile>default</default_profile>
  <mark_cache_size>268435456</mark_cache_size>
  <remote_servers>${cluster:+<$cluster>$shards</$cluster>}</remote_servers>
</yandex>
END
}

launch() {
    : >"$dir/$1/log"
    (
        cd "$dir/$1"
        setsid clickhouse-server "--config-file=$dir/$1/config.xml" </dev/null >out 2>&1 &
        echo $! >pid
    )
}

# Fails if the shard ends first, as when another process has taken its port meanwhile.
await() {
    local end=$((SECONDS + 120)) state
    until grep -qF 'Ready for connections' "$dir/$1/log"; do
        state=$(grep -s '^State:' "/proc/$(<"$dir/$1/pid")/status") || return 1
        [[ $state != *zombie* ]] && ((SECONDS < end)) || return 1
        sleep 0.05
    done
}

down() {
    local end=$((SECONDS + 120)) pid
    alive "$1" || return 0
    pid=$(<"$dir/$1/pid")
    kill -KILL "$pid"
    # Its ports and locks are free once the last of its threads has gone.
    while (($(find "/proc/$pid/task" -mindepth 1 -maxdepth 1 2>/dev/null | wc -l) > 1)) || alive "$1"; do
        ((SECONDS < end)) || die "shard $1 does not end"
        sleep 0.02
    done
}

start() {
    local first
    secret=$(od -An -N8 -tx8 /dev/urandom | tr -d ' ')
    write_users
    for _ in 1 2 3 4 5; do
        first=$(free_ports)
        : >"$dir/urls"
        write_config 1 "$first" && write_config 2 "$first"
        launch 1 && launch 2
        if await 1 && await 2; then return; fi
        down 1 && down 2
    done
    die "the servers do not start; see $dir/1/log and $dir/2/log"
}

(($# >= 2)) || die "usage: $0 start|stop DIR, or $0 down|up DIR SHARD"
command -v clickhouse-server >/dev/null || die "clickhouse-server is not installed"
mkdir -p "$2"
dir=$(realpath "$2")
case $1 in
start) cluster=${3-perfd} && start ;;
stop) down 1 && down 2 ;;
down) down "$3" ;;
up) alive "$3" || { launch "$3" && await "$3"; } || die "shard $3 does not start; see $dir/$3/log" ;;
*) die "unknown command $1" ;;
esac
