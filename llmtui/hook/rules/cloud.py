"""Containers, clusters, clouds and databases."""

from llmtui.hook.findings import EVERY_CONTAINER
from llmtui.hook.rules.schema import allow, ask, deny, no_opinion
from llmtui.hook.rules.vocabulary import LIVE_ARGUMENTS, RISKY_ARGUMENTS

_DESTROYS = "Destroys resources or data that cannot be brought back"
_SECRET = "Prints a secret"
_COMPOSE = "-f|--file=use -p|--project-name|--profile --env-file=list"
_RUN = (
    "-v|--volume|--mount=mount -e|--env|-p|--publish|-w|--workdir|-u|--user|--name|--network|--entrypoint|"
    "--platform|--env-file|-m|--restart|--pid|--cap-add"
)
_COMPOSE_VERBS = "up|down|build|ps|logs|pull|start|stop|restart|ls|top|images|version"
_CLOUDS = "gcloud|az|doctl|eksctl|linode-cli|oci|hcloud|ibmcloud|openstack"
_STORES = "bq|gsutil|s3cmd|mc"
_PLATFORMS = (
    "heroku|fly|vercel|netlify|firebase|wrangler|railway|supabase|serverless|sls|cdk|pulumi|sam|vagrant"
)
_LASTING = """
    ns namespace pv pvc persistentvolume persistentvolumeclaim no node crd customresourcedefinition deploy
    deployment sts statefulset secret all svc service
""".split()
_KINDS = "|".join(
    f"{name}|{name}/*|{name}.*|{name},*|*,{name}" for kind in _LASTING for name in (kind, kind + "s")
)
_REMOVES = "destroy|*:destroy|delete|*:delete|remove|rm|*:reset|down"
_SETTINGS = "env|alias|domains|config|variables|dns|certs|plugin|plugins|box|target|tag"
_SECRETS = "secret|secrets|secret/*|secrets/*|secrets.*|secret,*|secrets,*|*,secret|*,secrets"
_LIVE = "|".join(LIVE_ARGUMENTS.split())
_SQL_HOST = "-h|--host=host -p|-P|--port|-U|-u|--user|--username"

RULES = (
    # Containers
    deny("docker.escape", "docker run|create|exec", "Gives a container the run of the machine", takes=_RUN,
         when="--privileged|--pid=host|--cap-add=ALL|--cap-add=SYS_ADMIN"),
    deny("docker.data", "docker volume rm|remove|prune", "Deletes the data in volumes"),
    deny("docker.data", "docker system prune", "Deletes all unused images or volumes",
         when="-a|--all|--volumes"),
    deny("docker.data", "docker|docker-compose", "Deletes the data in volumes", when="down -v|--volumes"),
    deny("docker.data", "docker", "Removes every container or image", when=f"rm|rmi|kill {EVERY_CONTAINER}"),
    allow("docker.read", "docker ps|images", when="-f|--filter|-n|-l|--last|--latest",
          takes="--format|-f|--filter"),
    allow("docker.list", "docker ps|images", when="-q|--quiet ()", prints=f"={EVERY_CONTAINER}"),
    allow("docker.inspect", "docker inspect", takes="-f|--format", here="inspected"),
    allow("docker.inspect", "docker container inspect", takes="-f|--format", here="inspected"),
    allow("docker.read", "docker ps|images|logs|info|version|stats|top|port|diff|history|search",
          takes="--format|-f|--filter"),
    allow("docker.read",
          "docker image|container|volume|network|system|context|buildx ls|list|inspect|df|logs",
          takes="--format|-f|--filter"),
    allow("docker.pull", "docker pull", unless="*/*"),
    allow("docker.build", "docker build", "use", takes="-t|--tag|--build-arg", unless="--output -o"),
    allow("docker.compose", "docker compose config", takes=_COMPOSE, here="expanded"),
    allow("docker.compose", "docker-compose config", here="expanded"),
    allow("docker.compose", f"docker compose {_COMPOSE_VERBS}", takes=_COMPOSE, unless=RISKY_ARGUMENTS,
          options="--remove-orphans --force-recreate", here="use"),
    allow("docker.compose", f"docker-compose {_COMPOSE_VERBS}", unless=RISKY_ARGUMENTS,
          options="--remove-orphans --force-recreate", here="use"),
    allow("docker.service", "docker compose run|exec", "text command", takes=f"{_COMPOSE} {_RUN}",
          options="--rm", here="use",
          unless=f"-v --volume -u --user -e --env --entrypoint --cap-add {LIVE_ARGUMENTS}"),
    no_opinion("docker.run", "docker|docker-compose run|exec|create", "text remote", takes=_RUN),
    # Clusters
    deny("cluster.destroy", f"kubectl delete {_KINDS}", _DESTROYS),
    deny("cluster.destroy", "kubectl delete", _DESTROYS, when=f"--all|-A|--all-namespaces|{_LIVE}"),
    deny("cluster.destroy", "kubectl drain", "Takes workloads down"),
    deny("cluster.destroy", "kubectl scale", "Takes workloads down", when="--replicas=0", takes="--replicas"),
    deny("secrets.store", "kubectl create token", _SECRET),
    deny("cluster.admin", "kubectl create", "Grants control of the cluster", when="*cluster-admin"),
    deny("cluster.destroy", "helm|flux|kops uninstall|delete|del|un", _DESTROYS),
    deny("cluster.destroy", "argocd * delete", _DESTROYS),
    deny("secrets.store", f"kubectl get {_SECRETS}", _SECRET, when="-o|--output|--template",
         unless="-o=name -o=wide --output=name --output=wide *metadata.name*"),
    deny("secrets.store", "kubectl config view", _SECRET, when="--raw|--flatten"),
    allow("cluster.read",
          "kubectl get|describe|logs|top|explain|version|cluster-info|api-resources|events|kustomize",
          unless=f"{_SECRETS} *,secret,* *,secrets,* --raw dump"),
    allow("cluster.read", "kubectl config|rollout|auth current-context|get-contexts|status|history|can-i"),
    allow("cluster.check", "kubectl apply", when="--dry-run=client|--dry-run=server", takes="-f|-k=use",
          unless="*=none *=false"),
    allow("cluster.check", "kubectl diff", takes="-f|-k=use"),
    no_opinion("cluster.exec", "kubectl exec", "text remote"),
    allow("cluster.read", "helm list|ls|status|history|lint|template|show|search|version|dependency", "use",
          takes="--set", options="--values"),
    # Infrastructure
    deny("cloud.destroy", "terraform destroy", _DESTROYS),
    deny("cloud.destroy", "terraform run-all|run destroy", _DESTROYS),
    deny("cloud.destroy", "terraform apply", "Changes infrastructure with no review",
         when="-destroy|-auto-approve|--auto-approve"),
    deny("cloud.destroy", "terraform state|workspace rm|delete|push", _DESTROYS),
    allow("cloud.plan", "terraform fmt|validate|plan|init|version|providers|graph", "use",
          unless="-migrate-state -force-copy"),
    allow("cloud.plan", "ansible-playbook", "use", when="--syntax-check|--list-tasks"),
    allow("cloud.read", "terraform state|workspace list"),
    deny("cloud.destroy",
         "aws * delete-*|terminate-*|purge-*|deregister-*|schedule-key-deletion|rb|stop-logging|"
         "batch-delete-*|close-account", _DESTROYS),
    deny("cloud.destroy", "aws s3 rm|sync", _DESTROYS, when="--recursive|--delete"),
    deny("cloud.expose", "aws|gcloud|gsutil|az", "Opens resources to everyone, or grants full control",
         when="*public-read*|*allUsers*|*AllUsers*|*0.0.0.0/0*|*AdministratorAccess|*roles/owner|"
         "create-access-key|*-login-profile", unless="describe-* list* revoke-* detach-* remove-*"),
    deny("secrets.store", "aws", _SECRET,
         when="get-secret-value|--with-decryption|export-credentials|*secret_access_key|get-session-token|"
         "get-login-password"),
    allow("cloud.read",
          "aws * describe-*|list-*|ls|get-caller-identity|list|tail|filter-log-events|get-*-policy|"
          "get-log-events|head-*",
          options="*", unless="--cli-input* file://* --debug userData"),
    no_opinion("cloud.copy", "aws s3 cp|sync|mv", "transfer"),
    deny("cloud.destroy", f"{_CLOUDS}|{_STORES}", _DESTROYS,
         when="delete|delete-batch|destroy|purge|terminate|rm|rb|del", unless="describe list show help"),
    deny("secrets.store", "gcloud|az", _SECRET, when="print-*-token|get-access-token"),
    deny("secrets.store", "gcloud", _SECRET, when="secrets versions access"),
    deny("secrets.store", "az", _SECRET, when="secret show|download"),
    deny("secrets.store", "az", _SECRET, when="keys show|list"),
    allow("cloud.read", f"{_STORES} ls|du|show"),
    allow("cloud.read", _CLOUDS, when="list|ls|describe|show",
          options="--subscription",
          unless="create update set* add* remove* deploy ssh start stop reset run cp "
          "mv restart suspend resize *secret* *credential* *connection-string keys appsettings"),
    no_opinion("cloud.copy", "gsutil cp|rsync", "transfer"),
    deny("cloud.destroy", _PLATFORMS, _DESTROYS,
         when=_REMOVES, unless=f"{_SETTINGS} logs help"),
    ask("cloud.setting", _PLATFORMS, "Removes a setting of a live service", when=f"{_REMOVES} {_SETTINGS}"),
    deny("secrets.store", "sops|ansible-vault", _SECRET, when="-d|--decrypt|decrypt|view"),
    deny("secrets.store", "heroku|doppler|infisical config|secrets", _SECRET, when="()|get|download",
         takes="-a|--app", unless="--only-names"),
    deny("secrets.store", "terraform state pull", _SECRET),
    deny("secrets.store", "vault", _SECRET, when="read|get", unless="metadata policy"),
    deny("cloud.destroy", "vault|rclone|restic|borg|etcdctl|consul|kafka-topics|kafka-topics.sh|rabbitmqctl",
         _DESTROYS, when="delete|destroy|purge|del|forget|--delete|reset|disable", unless="ls list get"),
    allow("cloud.read",
          "vercel|netlify|fly|railway|wrangler|heroku|firebase ls|list|whoami|status|logs|inspect"),
    allow("cloud.read", "vercel dns|domains|alias|project|certs ls|list|inspect"),
    # Databases
    deny("database.destroy", "dropdb|dropuser", "Erases a database"),
    deny("database.destroy", "pg_restore|mongorestore", "Drops what a database holds",
         when="-c|--clean|--drop"),
    deny("database.destroy", "mysqladmin", "Erases or stops a database", when="drop|shutdown"),
    allow("database.query", "sqlite3|duckdb", "open sql", takes="-cmd=sql -init=runs", stdin="sql"),
    allow("database.query", "psql", "database", when="-c|--command|-l|--list",
          takes=f"{_SQL_HOST} -d|--dbname=database -c|--command=sql -f|--file=runs -o|-L|--output=write"),
    allow("database.query", "mysql", "database", when="-e|--execute",
          takes="-h|--host=host -u|-P -e|--execute=sql"),
    allow("database.query", "mongosh", "database", when="--eval",
          takes="--host=host --eval=sql -f|--file=runs"),
    no_opinion("database.session", "psql|mysql|mongosh|sqlcmd|clickhouse-client|cqlsh|snowsql|bq",
          stdin="sql", takes="-e|-q|-Q|--query=sql"),
    allow("database.query", "redis-cli", "query", takes="-h|-u=host -p|-n|-a --eval=runs", stdin="sql"),
    allow("database.ready", "pg_isready", takes=_SQL_HOST),
    no_opinion("database.dump", "pg_dump|pg_dumpall|mysqldump|mongodump", prints="private"),
)  # fmt: skip
