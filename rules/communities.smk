# Fluid communities of a table: read -> select features -> K -> Q -> cut.

TABLE_DEFAULTS = {
    "label": None,
    "ignore": [],
    "use": [],
    "method": "robust",
    "kernel": "gaussian",
    "seed": 0,
    "clusters": "auto",
}
READING = ("file", "example", "label", "ignore", "use")
FITTING = ("method", "kernel", "seed")
STAGES = "results/tables/{table}"


wildcard_constraints:
    table=one_of(config["tables"]),


def table_entry(name):
    entry = config["tables"][name]
    return TABLE_DEFAULTS | ({} if "file" in entry else {"label": "label"}) | entry


def table_settings(*keys):
    """A rule's `settings` param: only the keys that it depends on, so that no other reruns it."""
    return lambda wildcards: {k: v for k, v in table_entry(wildcards.table).items() if k in keys}


def table_files(wildcards):
    entry = table_entry(wildcards.table)
    if "file" in entry:
        return [listed_file(entry["file"], f"tables.{wildcards.table}.file")]
    return [f"results/tables/{wildcards.table}/{entry['example']}.parquet"]


def table_memory(wildcards):
    """MB. Compressed files take the most for their size, and none needs more than the cap."""
    file = Path(table_files(wildcards)[0])
    return 1500 + (min(6 * file.stat().st_size / 10**6, 20_000) if file.exists() else 0)


rule example_table:
    output:
        f"{STAGES}/{{example}}.parquet",
    log:
        "logs/tables/{table}/{example}.log",
    conda:
        "../envs/clustering.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(1000),
        runtime=per_attempt(5),
    params:
        code=code("example_table"),
    script:
        "../workflow_scripts/example_table.py"


rule read_table:
    input:
        undated(table_files),
    output:
        directory(f"{STAGES}/features"),
    log:
        "logs/tables/{table}/features.log",
    conda:
        "../envs/clustering.yaml"
    threads: 2
    resources:
        mem_mb=per_attempt(table_memory),
        runtime=per_attempt(20),
    params:
        code=code("read_table"),
        settings=table_settings(*READING),
        contents=contents(table_files),
    script:
        "../workflow_scripts/read_table.py"


rule select_features:
    input:
        features=rules.read_table.output[0],
    output:
        directory(f"{STAGES}/selection"),
    log:
        "logs/tables/{table}/selection.log",
    conda:
        "../envs/clustering.yaml"
    threads: 2
    resources:
        mem_mb=per_attempt(table_memory),
        runtime=per_attempt(20),
    params:
        code=code("select_features"),
        settings=table_settings(*FITTING),
    script:
        "../workflow_scripts/select_features.py"


rule permeability:
    input:
        features=rules.read_table.output[0],
        selection=rules.select_features.output[0],
    output:
        directory(f"{STAGES}/permeability"),
    log:
        "logs/tables/{table}/permeability.log",
    conda:
        "../envs/clustering.yaml"
    threads: 8
    resources:
        mem_mb=per_attempt(table_memory),
        runtime=per_attempt(60),
    params:
        code=code("permeability"),
        settings=table_settings(*FITTING),
    script:
        "../workflow_scripts/permeability.py"


rule flow:
    input:
        selection=rules.select_features.output[0],
        permeability=rules.permeability.output[0],
    output:
        directory(f"{STAGES}/flow"),
    log:
        "logs/tables/{table}/flow.log",
    conda:
        "../envs/clustering.yaml"
    threads: 8
    resources:
        mem_mb=per_attempt(table_memory),
        runtime=per_attempt(30),
    params:
        code=code("flow"),
        settings=table_settings(*FITTING),
    script:
        "../workflow_scripts/flow.py"


rule cut:
    """results/fluid_{name}: the communities of a table listed under `tables`."""
    input:
        features=rules.read_table.output[0],
        selection=rules.select_features.output[0],
        permeability=rules.permeability.output[0],
        flow=rules.flow.output[0],
    output:
        figures("results/fluid_{table}", "Communities", "{table}"),
    log:
        "logs/fluid_{table}.log",
    conda:
        "../envs/communities.yaml"
    threads: 2
    resources:
        mem_mb=per_attempt(table_memory),
        runtime=per_attempt(20),
    params:
        code=code("cut"),
        settings=table_settings(*READING, *FITTING, "clusters"),
    script:
        "../workflow_scripts/cut.py"
