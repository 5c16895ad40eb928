# For one user on one machine. `serve` fills in the words between @ signs.
galaxy:
  data_dir: "@STATE@/data"
  managed_config_dir: "@STATE@/data/config"
  # On a busy machine, jobs fail if SQLite waits only its usual 5 seconds for a lock.
  database_connection: "sqlite:///@STATE@/data/galaxy.sqlite?isolation_level=IMMEDIATE&timeout=120"
  amqp_internal_connection: "sqlalchemy+sqlite:///@STATE@/data/control.sqlite?isolation_level=IMMEDIATE&timeout=120"
  tool_config_file: "@STATE@/tool_conf.xml"
  id_secret: "@ID_SECRET@"
  bootstrap_admin_api_key: "@BOOTSTRAP_KEY@"
  admin_users: "@USER@"
  galaxy_infrastructure_url: "@URL@"
  log_level: INFO
  # Galaxy shows the HTML of other tools as its source.
  sanitize_allowlist_file: "@STATE@/sanitize_allowlist.txt"

  # Each of these would otherwise call outside; Galaxy's own data tables fetch a list of genomes.
  tool_data_table_config_path: "@STATE@/tool_data_table_conf.xml"
  tool_sheds_config_file: "@STATE@/tool_sheds_conf.xml"
  conda_auto_init: false
  conda_auto_install: false
  dependency_resolvers: []
  enable_mulled_containers: false
  involucro_auto_init: false
  enable_tool_shed_check: false
  biotools_use_api: false
  enable_tool_recommendations: false
  tool_training_recommendations: false
  enable_help_forum_tool_panel_integration: false
  enable_old_display_applications: false

  # Without Celery, every upload and every job would import Galaxy afresh.
  enable_celery_tasks: true
  metadata_strategy: directory_celery
  job_config:
    runners:
      local: {load: "galaxy.jobs.runners.local:LocalJobRunner", workers: 4}
    execution:
      default: local
      environments:
        local:
          runner: local
          env:
            - {name: PATH, value: "@STATE@/bin:$PATH"}
