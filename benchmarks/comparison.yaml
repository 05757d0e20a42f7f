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
  counts: {file: held_out/counts.parquet, label: label}
  laplace: {file: held_out/laplace.parquet, label: label}
  reviews: {file: held_out/reviews.parquet, label: label}
  sizes: {file: held_out/sizes.parquet, label: label}
  orbits: {file: held_out/orbits.parquet, label: label}
  cups: {file: held_out/cups.parquet, label: label}
  helices: {file: held_out/helices.parquet, label: label}
  banana: {file: held_out/banana.parquet, label: label}
  pima: {file: held_out/pima.parquet, label: label}
  dermatology: {file: held_out/dermatology.parquet, label: label}
  ecoli: {file: held_out/ecoli.parquet, label: label}
  page_blocks: {file: held_out/page_blocks.parquet, label: label}

comparison:
  sets:
    reference: [digits_reference, houston, indian_pines, jvowels, mfeat, mice, pv_weather,
                satimage, segment, texture, watch, wine]
    held_out: [counts, laplace, reviews, sizes, orbits, cups, helices, banana, pima, dermatology,
               ecoli, page_blocks]
