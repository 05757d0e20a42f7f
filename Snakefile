# fluxplex: super-diffusion in multiplex networks, and fluid communities in tables.

import sys
from pathlib import Path

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True))

# Jobs inherit this path, so a conda environment needs to hold only the dependencies.
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))

from fluxplex.workflow.refusal import refusing
from fluxplex.workflow.settings import read_config

with refusing():
    read_config(ROOT / "config.yaml")
    for file in workflow.overwrite_configfiles:
        read_config(Path(file))
    has_own_config = Path.cwd() != ROOT and read_config(Path("config.yaml"))


configfile: ROOT / "config.yaml"


if has_own_config:

    configfile: "config.yaml"


include: "rules/common.smk"


rule all:
    default_target: True
    input:
        config["targets"],


include: "rules/superdiffusion.smk"
include: "rules/networks.smk"
include: "rules/improvements.smk"
include: "rules/communities.smk"
include: "rules/comparison.smk"


rule unknown_target:
    input:
        refuse_target,
    output:
        "{target}",
    wildcard_constraints:
        target=unclaimed(workflow.rules),
