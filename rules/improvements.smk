# What to change in a multiplex listed under `networks`.

from types import SimpleNamespace

from fluxplex.multiplex.options import QUESTION
from fluxplex.multiplex.readers.options import READING

IMPROVEMENTS = config.setdefault("improvements", {})


def improved_network(wildcards):
    """The network that an improvement is about, as the wildcards of its own rule."""
    name = IMPROVEMENTS[wildcards.name].get("network", wildcards.name)
    if name not in config["networks"]:
        with refusing():
            raise InputError(
                f"config: improvements.{wildcards.name}.network: no network is called {name}; "
                f"there are: {', '.join(config['networks'])}"
            )
    return SimpleNamespace(name=name)


def improvement_settings(wildcards):
    """How the network is read and coupled, and what to change. Not what else `analyze` solves."""
    network = config["networks"][improved_network(wildcards).name]
    shared = {key: network[key] for key in ("files", *READING, *QUESTION) if key in network}
    return shared | IMPROVEMENTS[wildcards.name]


def improvement_inputs(wildcards):
    files = network_inputs(improved_network(wildcards))
    if candidates := IMPROVEMENTS[wildcards.name].get("candidates"):
        return [*files, listed_file(candidates, f"improvements.{wildcards.name}.candidates")]
    return files


rule improve_network:
    """results/improve_{name}: the links to add or remove, as listed under `improvements`."""
    input:
        undated(improvement_inputs),
    output:
        figures("results/improve_{name}", "Networks", "{name}"),
    log:
        "logs/improve_{name}.log",
    wildcard_constraints:
        name=one_of(IMPROVEMENTS),
    conda:
        "../envs/networks.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(2000),
        runtime=per_attempt(30),
    params:
        code=code("improve_network"),
        settings=improvement_settings,
        files=lambda wildcards: network_files(improved_network(wildcards)),
        contents=contents(improvement_inputs),
    script:
        "../workflow_scripts/improve_network.py"
