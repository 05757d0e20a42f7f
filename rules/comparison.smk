# Fluid clustering beside its peers. The two sides are apart, so that neither reruns the other.

SETS = config["comparison"]["sets"]
TRIALS = {key: config["comparison"][key] for key in ("scenarios", "repeats", "max_rows")}


def compared_tables(wildcards):
    tables = SETS.get(wildcards.name, [wildcards.name])
    with refusing():
        for table in tables:
            if table not in config["tables"]:
                raise InputError(f"config: comparison.sets: {table!r} is not under `tables`")
            if not table_entry(table)["label"]:
                raise InputError(f"config: tables.{table}: a comparison needs a `label` column")
    return tables


rule compare_peers:
    input:
        rules.read_table.output[0],
    output:
        f"{STAGES}/peers.json",
    log:
        "logs/tables/{table}/peers.log",
    conda:
        "../envs/peers.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(table_memory),
        runtime=per_attempt(120),
    params:
        code=code("compare_peers"),
        settings=TRIALS,
    script:
        "../workflow_scripts/compare_peers.py"


rule compare_fluid:
    input:
        rules.read_table.output[0],
    output:
        f"{STAGES}/fluid.json",
    log:
        "logs/tables/{table}/fluid.log",
    conda:
        "../envs/comparison.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(table_memory),
        runtime=per_attempt(120),
    params:
        code=code("compare_fluid"),
        settings=TRIALS,
    script:
        "../workflow_scripts/compare_fluid.py"


rule comparison:
    """results/comparison_{name}: a labelled table, or a set of them, beside other methods."""
    input:
        lambda wildcards: expand(
            f"{STAGES}/{{side}}.json", table=compared_tables(wildcards), side=["fluid", "peers"]
        ),
    output:
        figures("results/comparison_{name}", "Comparisons", "{name}"),
    log:
        "logs/comparison_{name}.log",
    wildcard_constraints:
        name=one_of([*config["tables"], *SETS]),
    conda:
        "../envs/comparison.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(1500),
        runtime=per_attempt(10),
    params:
        code=code("comparison"),
        settings=lambda wildcards: TRIALS | {"tables": compared_tables(wildcards)},
    script:
        "../workflow_scripts/comparison.py"
