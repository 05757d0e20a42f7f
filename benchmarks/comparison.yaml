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
  penbased: {file: held_out/penbased.parquet, label: label}
  letter: {file: held_out/letter.parquet, label: label}
  vehicle: {file: held_out/vehicle.parquet, label: label}
  wisconsin: {file: held_out/wisconsin.parquet, label: label}
  heart: {file: held_out/heart.parquet, label: label}
  housevotes: {file: held_out/housevotes.parquet, label: label}
  mammographic: {file: held_out/mammographic.parquet, label: label}
  spambase: {file: held_out/spambase.parquet, label: label}
  thyroid: {file: held_out/thyroid.parquet, label: label}
  ecoli: {file: held_out/ecoli.parquet, label: label}
  glass: {file: held_out/glass.parquet, label: label}
  shuttle: {file: held_out/shuttle.parquet, label: label}
  yeast: {file: held_out/yeast.parquet, label: label}
  dermatology: {file: held_out/dermatology.parquet, label: label}

comparison:
  sets:
    reference: [digits_reference, houston, indian_pines, jvowels, mfeat, mice, pv_weather,
                satimage, segment, texture, watch, wine]
    held_out: [penbased, letter, vehicle, wisconsin, heart, housevotes, mammographic,
               spambase, thyroid, ecoli, glass, shuttle, yeast, dermatology]
