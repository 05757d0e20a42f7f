# Fluid communities of a table: read -> select features -> K -> Q -> cut -> answers.

from fluxplex.fluid.inputs.files import files_read
from fluxplex.fluid.inputs.options import NAMES as READING_OPTIONS, Options

TABLE_DEFAULTS = {
    "label": None,
    "ignore": [],
    "use": [],
    "method": "robust",
    "kernel": "gaussian",
    "seed": 0,
    "clusters": "auto",
}
READING = ("file", "files", "example", *READING_OPTIONS)
FITTING = ("method", "kernel", "seed")
STAGES = "results/tables/{table}"
ASSIGNMENTS = config.setdefault("assignments", {})


wildcard_constraints:
    table=one_of(config["tables"]),


def table_entry(name):
    entry = config["tables"][name]
    return TABLE_DEFAULTS | ({} if listed_names(entry) else {"label": "label"}) | entry


def table_settings(*keys):
    """A rule's `settings` param: only the keys that it depends on, so that no other reruns it."""
    return lambda wildcards: {k: v for k, v in table_entry(wildcards.table).items() if k in keys}


def listed_names(entry):
    files = entry.get("files") or entry.get("file", [])
    return [files] if isinstance(files, str) else files


def listed_inputs(entry, key):
    """An entry's files, with their headers and the rasters of their classes."""
    own = "files" if "files" in entry else "file"
    files = [listed_file(file, f"{key}.{own}") for file in listed_names(entry)]
    with refusing():
        return [str(file) for file in files_read(files, Options.of(entry))]


def table_names(wildcards):
    entry = table_entry(wildcards.table)
    return listed_names(entry) or [f"results/tables/{wildcards.table}/{entry['example']}.parquet"]


def table_files(wildcards):
    if listed_names(entry := table_entry(wildcards.table)):
        return listed_inputs(entry, f"tables.{wildcards.table}")
    return table_names(wildcards)


def memory_for(files):
    """MB. Compressed files take the most for their size, and none needs more than the cap."""
    size = sum(Path(file).stat().st_size for file in files if Path(file).exists())
    return 1500 + min(6 * size / 10**6, 20_000)


def table_memory(wildcards):
    return memory_for(table_files(wildcards))


def assigned_files(wildcards):
    return listed_inputs(ASSIGNMENTS[wildcards.name], f"assignments.{wildcards.name}")


def assigning_model(wildcards):
    """The result of a listed table, or the model of any earlier clustering."""
    entry, key = ASSIGNMENTS[wildcards.name], f"assignments.{wildcards.name}"
    if "model" in entry:
        path = Path(entry["model"])
        return [listed_file(str(path / "model.npz" if path.is_dir() else path), f"{key}.model")]
    with refusing():
        if entry["table"] not in config["tables"]:
            raise InputError(f"config: {key}.table: {entry['table']!r} is not under `tables`")
    return [f"results/fluid_{entry['table']}"]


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
    input:
        selection=rules.select_features.output[0],
        permeability=rules.permeability.output[0],
        flow=rules.flow.output[0],
    output:
        directory(f"{STAGES}/cut"),
    log:
        "logs/tables/{table}/cut.log",
    conda:
        "../envs/clustering.yaml"
    threads: 2
    resources:
        mem_mb=per_attempt(table_memory),
        runtime=per_attempt(20),
    params:
        code=code("cut"),
        settings=table_settings(*FITTING, "clusters"),
    script:
        "../workflow_scripts/cut.py"


rule communities:
    """results/fluid_{name}: the communities of a table or scene listed under `tables`."""
    input:
        features=rules.read_table.output[0],
        permeability=rules.permeability.output[0],
        flow=rules.flow.output[0],
        cut=rules.cut.output[0],
    output:
        figures("results/fluid_{table}", "Communities", "{table}"),
    log:
        "logs/fluid_{table}.log",
    conda:
        "../envs/communities.yaml"
    threads: 8
    resources:
        mem_mb=per_attempt(table_memory),
        runtime=per_attempt(120),
    params:
        code=code("communities"),
        settings=table_settings(*READING, *FITTING, "clusters"),
        files=table_names,
    script:
        "../workflow_scripts/communities.py"


rule assign:
    """results/assigned_{name}: new files, listed under `assignments`, in earlier communities."""
    input:
        model=undated(assigning_model),
        files=undated(assigned_files),
    output:
        figures("results/assigned_{name}", "Assignments", "{name}"),
    log:
        "logs/assigned_{name}.log",
    wildcard_constraints:
        name=one_of(ASSIGNMENTS),
    conda:
        "../envs/communities.yaml"
    threads: 8
    resources:
        mem_mb=per_attempt(lambda wildcards: memory_for(assigned_files(wildcards))),
        runtime=per_attempt(120),
    params:
        code=code("assign"),
        settings=lambda wildcards: ASSIGNMENTS[wildcards.name],
        files=lambda wildcards: listed_names(ASSIGNMENTS[wildcards.name]),
        contents=contents(lambda wildcards: assigning_model(wildcards) + assigned_files(wildcards)),
    script:
        "../workflow_scripts/assign.py"
