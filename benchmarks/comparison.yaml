# The tables behind docs/clustering-results.md. `reference` is a link to the reference data,
# and `python benchmarks/held_out.py held_out` writes the others.
tables:
  digits_reference: {file: reference/tables/digits.parquet, label: label}
  houston: {file: reference/tables/houston.parquet, label: label}
  indian_pines: {file: reference/tables/indian_pines.parquet, label: label}
  jvowels: {file: reference/tables/jvowels.parquet, label: label}
  mfeat: {file: reference/tables/mfeat.parquet, label: label}
  mice: {file: reference/tables/mice.parquet, label: label}
  pv_weather: {file: reference/tables/pv_weather.parquet, label: label}
  satimage: {file: reference/tables/satimage.parquet, label: label}
  segment: {file: reference/tables/segment.parquet, label: label}
  texture: {file: reference/tables/texture.parquet, label: label}
  watch: {file: reference/tables/watch.parquet, label: label}
  wine: {file: reference/tables/wine.parquet, label: label}
  skewed: {file: held_out/skewed.parquet, label: label}
  heavy_tails: {file: held_out/heavy_tails.parquet, label: label}
  survey: {file: held_out/survey.parquet, label: label}
  widths: {file: held_out/widths.parquet, label: label}
  chain: {file: held_out/chain.parquet, label: label}
  three_moons: {file: held_out/three_moons.parquet, label: label}
  shell: {file: held_out/shell.parquet, label: label}
  mammographic: {file: held_out/mammographic.parquet, label: label}
  phoneme: {file: held_out/phoneme.parquet, label: label}
  thyroid: {file: held_out/thyroid.parquet, label: label}
  ecoli: {file: held_out/ecoli.parquet, label: label}
  glass: {file: held_out/glass.parquet, label: label}

comparison:
  sets:
    reference: [digits_reference, houston, indian_pines, jvowels, mfeat, mice, pv_weather,
                satimage, segment, texture, watch, wine]
    held_out: [skewed, heavy_tails, survey, widths, chain, three_moons, shell, mammographic,
               phoneme, thyroid, ecoli, glass]
