# Snakemake applies this profile by itself.
cores: all
scheduler: greedy  # the default solver takes longer than most jobs do
# Each rule's `code` param stands in for the code trigger, and also sees imported modules.
rerun-triggers: [mtime, params, input, software-env]
# After a kill, the same command carries on. The Snakefile holds a lock that dies with the run.
rerun-incomplete: true
nolock: true
quiet: [rules, host, reason]
