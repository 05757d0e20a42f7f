# Random multiplexes: sample -> label -> train -> predict -> evaluate.

from fluxplex.ensembles.plan import COUPLING, Split, parse_name
from fluxplex.learn.architectures import architecture_file, check_options
from fluxplex.workflow.architectures import check_data

DATA = rf"n[1-9]\d*(?:_l[1-9]\d*)?(?:_(?:{one_of(config['ensembles'])}))?(?:{COUPLING})?"
FOLDS = config["training"]["folds"]
ON_GPU = uses_gpu(workflow, config["training"]["accelerator"], "train")
TORCH_ENV = f"../envs/learning{'-gpu' * ON_GPU}.yaml"

with refusing():
    for name, recipe in config["models"].items():
        check_options(recipe["architecture"], recipe.get("options", {}), f"models.{name}.options")


wildcard_constraints:
    model=one_of(config["models"]),
    data=DATA,
    split="train|test",
    shard=r"\d+",
    fold=r"(?:_fold\d+)?",
    on=rf"(?:_on_{DATA})?",


def split(data, half):
    with refusing():
        return Split.of(config, data, half)


def shard_files(data, half, suffix):
    """The samples (arrow) or their labels (parquet). Every coupling labels the same samples."""
    folder = parse_name(data).samples if suffix == "arrow" else data
    return [f"results/data/{folder}/{half}_{k}.{suffix}" for k in range(split(data, half).n_shards)]


def tested_on(wildcards):
    """The data set and split that a model is tested on. A fold's is part of the training set."""
    data = wildcards.get("on", "").removeprefix("_on_") or wildcards.data
    with refusing():
        check_data(config, wildcards.model, wildcards.data, data)
    return data, "train" if wildcards.get("fold") else "test"


def data_settings(data, half):
    return split(data, half).label_settings


def training_settings(wildcards):
    """Everything that decides a model's weights."""
    fold = wildcards.get("fold")
    return config["models"][wildcards.model] | {
        "seed": config["seed"],
        "validation_share": config["training"]["validation_share"],
        "snapshots": bool(fold) or config["training"]["snapshots"],
        "fold": [int(fold.removeprefix("_fold")), FOLDS] if fold else None,
        "data": data_settings(wildcards.data, "train"),
    }


def sampling_code(wildcards):
    own = split(wildcards.data, wildcards.split).own_generators
    return code("sample", *(Path(name.rpartition(":")[0]) for name in own))(wildcards)


def model_code(script):
    def digest(wildcards):
        file = architecture_file(config["models"][wildcards.model]["architecture"])
        return code(script, file)(wildcards)

    return digest


def learning_threads(wildcards):
    """Folds share the cores, which is faster than taking turns with all of them."""
    return min(16, max(1, workflow.cores // FOLDS)) if wildcards.fold else 16


def learning_minutes(wildcards):
    """Generous for one GPU or a dozen cores: a millisecond a sample at N=50, growing as N²."""
    samples = split(wildcards.data, "train").n_samples + split(*tested_on(wildcards)).n_samples
    epochs = config["models"][wildcards.model]["epochs"]
    return 20 + samples * epochs * (largest_n(wildcards) / 50) ** 2 / 60_000


def largest_n(wildcards):
    return max(parse_name(data).n_nodes for data in (wildcards.data, tested_on(wildcards)[0]))


def shard_memory(wildcards):
    return 600 + 4 * config["shard_mb"] + parse_name(wildcards.data).n_nodes ** 2 / 5_000


def shard_growth(job):
    """The bytes that a `sample` job adds to the disk."""
    old, w = Path(job.output[0]), job.wildcards
    return split(w.data, w.split).bytes_of(int(w.shard)) - (old.exists() and old.stat().st_size)


def labels_memory(data, *halves):
    return 1_000 + sum(split(data, half).n_samples for half in halves) / 1_000


rule sample:
    output:
        "results/data/{data}/{split}_{shard}.arrow",
    log:
        "logs/sample/{data}_{split}_{shard}.log",
    conda:
        "../envs/sampling.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(shard_memory),
        runtime=per_attempt(20),
    params:
        settings=lambda w: split(w.data, w.split).settings,
        bins=lambda w: split(w.data, w.split).shard_bins(int(w.shard)),
        own=lambda w: split(w.data, w.split).own_generators,
        code=sampling_code,
    script:
        "../workflow_scripts/sample.py"


rule label:
    input:
        lambda w: f"results/data/{parse_name(w.data).samples}/{w.split}_{w.shard}.arrow",
    output:
        "results/data/{data}/{split}_{shard}.parquet",
    log:
        "logs/label/{data}_{split}_{shard}.log",
    conda:
        "../envs/sampling.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(shard_memory),
        runtime=per_attempt(lambda w: 20 + parse_name(w.data).n_nodes / 10),
    params:
        settings=lambda w: data_settings(w.data, w.split),
        code=code("label"),
    script:
        "../workflow_scripts/label.py"


rule train:
    input:
        shards=lambda w: shard_files(w.data, "train", "arrow"),
        labels=lambda w: shard_files(w.data, "train", "parquet"),
    output:
        directory("results/training/{model}_{data}{fold}"),
    log:
        "logs/train/{model}_{data}{fold}.log",
    conda:
        TORCH_ENV
    threads: learning_threads
    resources:
        mem_mb=per_attempt(lambda w: 2_500 + 4 * largest_n(w)),
        runtime=per_attempt(learning_minutes),
    params:
        settings=training_settings,
        code=model_code("train"),
    script:
        "../workflow_scripts/train.py"


rule predict:
    input:
        training="results/training/{model}_{data}{fold}",
        shards=lambda w: shard_files(*tested_on(w), "arrow"),
        labels=lambda w: shard_files(*tested_on(w), "parquet"),
    output:
        "results/predictions/{model}_{data}{fold}{on}.parquet",
    log:
        "logs/predict/{model}_{data}{fold}{on}.log",
    conda:
        TORCH_ENV
    threads: learning_threads
    resources:
        mem_mb=per_attempt(lambda w: 2_000 + 2 * largest_n(w)),
        runtime=per_attempt(learning_minutes),
    params:
        architecture=lambda w: config["models"][w.model]["architecture"],
        code=model_code("predict"),
    script:
        "../workflow_scripts/predict.py"


rule evaluate:
    """results/{model}_n{N}[_l{layers}][_{ensemble}][_w{coupling}], ..._on_n{N}[...] on other data"""
    input:
        training="results/training/{model}_{data}",
        predictions="results/predictions/{model}_{data}{on}.parquet",
        training_labels=lambda w: shard_files(w.data, "train", "parquet"),
    output:
        figures("results/{model}_{data}{on}", "Super-diffusion", "{model}_{data}{on}"),
    log:
        "logs/evaluate/{model}_{data}{on}.log",
    conda:
        "../envs/evaluation.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(lambda w: labels_memory(w.data, "train", "test")),
        runtime=per_attempt(30),
    params:
        settings=lambda w: training_settings(w) | {"test_data": data_settings(*tested_on(w))},
        code=code("evaluate"),
    script:
        "../workflow_scripts/evaluate.py"


rule cross_validate:
    """results/{model}_n{N}[...]_cv"""
    input:
        trainings=expand("results/training/{{model}}_{{data}}_fold{k}", k=range(FOLDS)),
        predictions=expand("results/predictions/{{model}}_{{data}}_fold{k}.parquet", k=range(FOLDS)),
    output:
        figures("results/{model}_{data}_cv", "Cross-validation", "{model}_{data}"),
    log:
        "logs/cross_validate/{model}_{data}.log",
    conda:
        "../envs/evaluation.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(lambda w: labels_memory(w.data, "train")),
        runtime=per_attempt(30),
    params:
        settings=lambda w: training_settings(w) | {"folds": FOLDS, "snapshots": True},
        code=code("cross_validate"),
    script:
        "../workflow_scripts/cross_validate.py"


rule phase:
    """results/phase_n{N}[_l{layers}][_{ensemble}][_w{coupling}]"""
    input:
        shards=lambda w: shard_files(w.data, "test", "arrow"),
        labels=lambda w: shard_files(w.data, "test", "parquet"),
    output:
        figures("results/phase_{data}", "Phase diagrams", "{data}"),
    log:
        "logs/phase/{data}.log",
    conda:
        "../envs/phase.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(lambda w: labels_memory(w.data, "test")),
        runtime=per_attempt(30),
    params:
        settings=lambda w: data_settings(w.data, "test"),
        code=code("phase"),
    script:
        "../workflow_scripts/phase.py"


rule summary:
    """results/summary_n{N}[...]: every model beside the baselines and the paper"""
    input:
        results=expand("results/{model}_{{data}}", model=config["models"]),
        shards=lambda w: shard_files(w.data, "test", "arrow"),
        labels=lambda w: shard_files(w.data, "test", "parquet"),
    output:
        figures("results/summary_{data}", "Summary", "{data}"),
    log:
        "logs/summary/{data}.log",
    conda:
        "../envs/summary.yaml"
    threads: 1
    resources:
        mem_mb=per_attempt(lambda w: 2_000 + labels_memory(w.data, "test")),
        runtime=per_attempt(30),
    params:
        settings=lambda w: {"models": config["models"], "data": data_settings(w.data, "test")},
        code=code("summary"),
    script:
        "../workflow_scripts/summary.py"
