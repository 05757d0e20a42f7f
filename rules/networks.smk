# A user's own multiplex: the exact verdict, its picture and its tables.

from fluxplex.multiplex.readers.companions import input_files


def network_files(wildcards):
    """The listed files and their side files. A bundled example is found from any folder."""
    files = config["networks"][wildcards.name]["files"]
    bundled = {file: ROOT / file for file in files if file.startswith("resources/")}
    return [file if Path(file).exists() else str(bundled.get(file, file)) for file in files]


def network_inputs(wildcards):
    key = f"networks.{wildcards.name}.files"
    with refusing():
        files = [listed_file(file, key) for file in network_files(wildcards)]
        return input_files(files, config["networks"][wildcards.name].get("encoding"))


rule analyze_network:
    """results/network_{name}: the exact analysis of a multiplex listed under `networks`."""
    input:
        undated(network_inputs),
    output:
        figures("results/network_{name}", "Networks", "{name}"),
    log:
        "logs/network_{name}.log",
    wildcard_constraints:
        name=one_of(config["networks"]),
    conda:
        "../envs/networks.yaml"
    threads: lambda wildcards: 16 if "null_draws" in config["networks"][wildcards.name] else 1
    resources:
        mem_mb=per_attempt(2000),
        runtime=per_attempt(30),
    params:
        code=code("analyze_network"),
        settings=lambda wildcards: config["networks"][wildcards.name],
        files=network_files,
        contents=contents(network_inputs),
    script:
        "../workflow_scripts/analyze_network.py"


def analysed_networks(wildcards):
    if not config["networks"]:
        with refusing():
            raise InputError("config: networks: none is listed")
    return {name: f"results/network_{name}" for name in config["networks"]}


rule tabulate_networks:
    """results/networks: one table of all the networks listed under `networks`."""
    input:
        lambda wildcards: list(analysed_networks(wildcards).values()),
    output:
        figures("results/networks", "Networks", "All"),
    log:
        "logs/networks.log",
    conda:
        "../envs/networks.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(1000),
        runtime=per_attempt(10),
    params:
        code=code("tabulate_networks"),
        folders=analysed_networks,
    script:
        "../workflow_scripts/tabulate_networks.py"
