"""Rasters and cubes."""

import os
import socket
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import rasterio
import scipy.io
from rasterio.transform import Affine
from scipy.ndimage import gaussian_filter

from fluxplex.errors import InputError
from fluxplex.fluid.inputs import scenes, stack
from fluxplex.fluid.inputs.files import files_read
from fluxplex.fluid.inputs.options import Options
from fluxplex.fluid.inputs.read import read_blocks, read_features
from fluxplex.fluid.inputs.stored import open_features, write_features

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
PLACE = Affine(30, 0, 500_000, 0, -30, 4_000_000)
CUBE = np.random.default_rng(0).integers(1, 200, (4, 12, 20)).astype("i2")
CUBE.setflags(write=False)
ROWS = CUBE.reshape(4, -1).T


def raster(path, cube=CUBE, names=None, **profile):
    count, height, width = cube.shape
    profile = {"driver": "GTiff", "crs": "EPSG:32633", "transform": PLACE} | profile
    size = {"count": count, "height": height, "width": width, "dtype": cube.dtype}
    with rasterio.open(path, "w", **size, **profile) as file:
        file.write(cube)
        if names:
            file.descriptions = names
    return path


def vrt(path, source):
    path.write_text(
        '<VRTDataset rasterXSize="20" rasterYSize="12"><VRTRasterBand dataType="Int16" band="1">'
        f'<SimpleSource><SourceFilename relativeToVRT="1">{source}</SourceFilename>'
        "<SourceBand>2</SourceBand></SimpleSource></VRTRasterBand></VRTDataset>"
    )
    return path


@pytest.mark.parametrize(
    ("name", "profile"),
    [
        ("s.TIF", {"compress": "deflate", "tiled": True}),
        ("s.dat", {"driver": "ENVI", "interleave": "bil"}),
        ("s", {"driver": "ENVI"}),
        ("s.img", {"driver": "HFA"}),
        ("s.bil", {"driver": "EHdr"}),
        ("s #1?a!b%20.tif", {}),
    ],
)
@pytest.mark.parametrize("prefix", [b"", b"caf\xe9 "])
def test_formats_and_names_and_nothing_is_left_beside_them(desk, name, profile, prefix):
    raster(desk.folder / "s".join(["", name[1:]]), **profile)
    before = {x.rename(x.with_name(os.fsdecode(prefix) + x.name)) for x in desk.folder.iterdir()}
    features = desk.read(path := desk.folder / (os.fsdecode(prefix) + name))
    np.testing.assert_array_equal(features.cells, ROWS)
    assert features.scene.transform == tuple(PLACE)[:6] and "33N" in features.scene.crs
    assert set(desk.folder.iterdir()) == before == set(files_read(path))


@pytest.mark.slow
def test_accents_under_an_ascii_locale(tmp_path):
    raster(tmp_path / "é.tif")
    code = "import sys; from fluxplex.fluid.inputs.read import *; read_features(sys.argv[1])"
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", code, tmp_path / "é.tif"], env=ascii_only, check=True)


@pytest.mark.slow
def test_the_workflow_follows_a_header_and_a_raster_of_classes(study):
    raster(study.folder / "s.img", driver="ENVI")
    raster(study.folder / "truth.tif", CUBE[:1] % 2)
    study.config = {"tables": {"a": {"file": "s.hdr", "label": "truth.tif", "ignore": ["2-3"]}}}
    study.run(target := "results/tables/a/features")
    features = open_features(study.folder / target)
    np.testing.assert_array_equal(features.cells, ROWS[:, [0, 3]])
    np.testing.assert_array_equal(features.classes(), ROWS[:, 0] % 2)
    with (study.folder / "s.hdr").open("a") as header:
        header.write("data ignore value = 7\n")
    assert study.stale(target) == {"read_table"}


def test_a_header_stands_for_its_data_which_must_be_whole(desk):
    data = raster(desk.folder / "s.img", names=list("rgbn"), driver="ENVI")
    assert desk.read([data.with_suffix(".hdr"), data]).names == list("rgbn")
    data.write_bytes(data.read_bytes()[:-40])
    with pytest.raises(InputError, match="has 1,880 bytes, but its header describes 1,920"):
        desk.read(data)
    data = raster(desk.folder / "esri.bil", driver="EHdr")
    data.write_bytes(data.read_bytes()[:-40])
    with pytest.raises(InputError, match="has 1,880 bytes"):
        desk.read(data)


def test_a_stack_with_masks_codes_classes_and_ranges(desk):
    cube, height = CUBE.copy(), CUBE[:1].astype("f4")
    cube[:, 0], cube[1, 1, 0], height[0, 0], height[0, 5, :3] = 0, 0, -9999, -9999
    classes = np.zeros((1, 12, 20), "u1")
    classes[0, 2, :4] = 3, 3, 10, 7
    files = [raster(desk.folder / "s.tif", cube, nodata=0), raster(desk.folder / "h.tif", height)]
    label = raster(desk.folder / "truth.tif", classes, crs="EPSG:25833")
    features = desk.read([*files, label], label=str(label), ignore="3-4")
    assert features.names == ["s band 1", "s band 2", "h"]
    assert features.modality.tolist() == [0, 0, 1]
    assert np.isnan(features.cells).sum(axis=0).tolist() == [0, 1, 3]
    assert features.class_names() == ["3", "7", "10"]
    assert "CRS EPSG:25833 and s.tif EPSG:32633" in features.notes[0]

    write_features(desk.folder / "stored", features, {})
    stored = open_features(desk.folder / "stored")
    image = stored.scene.image(stored.classes(), -2)
    assert image[:3, :5].tolist() == [[-2] * 5, [-1] * 5, [0, 0, 2, 1, -1]]
    assert stored.scene.transform == features.scene.transform


def test_an_alpha_band_is_a_mask_and_a_scale_is_applied(desk):
    cube = CUBE.astype("u1")
    cube[3], cube[3, :2] = 255, 0
    features = desk.read(raster(desk.folder / "s.png", cube, driver="PNG"))
    np.testing.assert_array_equal(features.cells, ROWS[40:, :3])
    with rasterio.open(raster(desk.folder / "s.tif"), "r+") as file:
        file.scales, file.offsets = [0.5] * 4, [10] * 4
    np.testing.assert_array_equal(desk.read(desk.folder / "s.tif").cells, ROWS / 2 + 10)


def test_the_variables_of_a_netcdf_file(desk):
    with scipy.io.netcdf_file(desk.folder / "s.nc", "w") as file:
        for axis, values in (("lat", 50 - np.arange(12)), ("lon", np.arange(20))):
            file.createDimension(axis, len(values))
            file.createVariable(axis, "f8", [axis])[:] = values
        for name, band in zip(("rain", "wind"), CUBE, strict=False):
            file.createVariable(name, "i2", ["lat", "lon"])[:] = band
    features = desk.read(desk.folder / "s.nc")
    assert features.names == ["rain", "wind"]
    np.testing.assert_array_equal(features.cells, ROWS[:, :2])


def test_refusals(desk):
    first, other = raster(desk.folder / "a.tif"), desk.folder / "b.tif"
    (text := desk.folder / "text.tif").write_text("no image")
    for make, options, message in [
        (lambda: raster(other, CUBE[:, 1:]), {}, r"b.tif: has 11 x 20 pixels, but .*a.tif has 12"),
        (lambda: raster(other, transform=Affine(30, 0, 500_015, 0, -30, 4e6)), {}, "another grid"),
        (lambda: raster(other, CUBE.astype("c8")), {}, "complex"),
        (lambda: text, {}, "text.tif: cannot be read as a raster"),
        (lambda: desk.save({"a": [1, 2]}), {}, "t.csv: is no raster"),
        (lambda: first, {"ignore": "3-9"}, "'3-9' is not within 1-4"),
        (lambda: first, {"ignore": "1-4"}, "no band is left"),
        (lambda: first, {"label": "truth.tif"}, "no file, and no band is called 'truth.tif'"),
        (lambda: first, {"window": 5}, "is for tables"),
        (lambda: vrt(desk.folder / "v.vrt", "v.vrt"), {}, "among its own sources"),
    ]:
        with pytest.raises(InputError, match=message):
            desk.read([first, make()], **options)


@pytest.mark.parametrize(("width", "height"), [(10**6, 10**6), (10**9, 1)])
def test_a_small_file_that_declares_a_vast_scene(desk, width, height):
    (path := desk.folder / "vast.vrt").write_text(
        f'<VRTDataset rasterXSize="{width}" rasterYSize="{height}">'
        '<VRTRasterBand dataType="Byte" band="1"/></VRTDataset>'
    )
    with pytest.raises(InputError, match="limit"):
        desk.read(path)


def test_no_raster_leads_to_the_network(desk, monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "1")
    local = vrt(desk.folder / "local.vrt", raster(desk.folder / "s.tif").name)
    np.testing.assert_array_equal(desk.read(local).cells, ROWS[:, 1:2])
    assert files_read(local) == [local, desk.folder / "s.tif"]
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/s.tif"
        (service := desk.folder / "service.tif").write_text(
            f'<GDAL_WMS><Service name="TiledWMS"><ServerUrl>{url}</ServerUrl>'
            "<TiledGroupName>a</TiledGroupName></Service></GDAL_WMS>"
        )
        sources = [url, f"/vsicurl/{url}", f'NETCDF:"{url}":x', service.name, "0.vrt"]
        files = [vrt(desk.folder / f"{n}.vrt", source) for n, source in enumerate(sources)]
        for file in (*files, service, f"/vsicurl/{url}", url):
            with pytest.raises(InputError):
                desk.read(file)
        service.rename(desk.folder / "s.tif.msk")  # GDAL opens a mask with any of its drivers
        with pytest.raises(InputError):
            desk.read(desk.folder / "s.tif")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("shape", [(60, 90, 6), (45, 45, 100), (43, 41, 102), (80, 50, 48)])
@pytest.mark.parametrize("is_first", [False, True])
def test_a_cube_s_bands_are_found_at_either_end(desk, rng, shape, is_first):
    shares = gaussian_filter(rng.random((*shape[:2], 3)), (3, 3, 0))
    cube = (shares @ gaussian_filter(rng.random((3, shape[2])), (0, 1))).astype("f4")
    np.save(path := desk.folder / "s.npy", np.moveaxis(cube, 2, 0).copy() if is_first else cube)
    features = desk.read(path)
    np.testing.assert_array_equal(features.cells, cube.reshape(-1, shape[2]))
    assert "{} lines x {} columns x {} bands".format(*shape) in features.notes[0]
    assert desk.read(path, bands="last" if is_first else "first").scene.shape != shape[:2]


def test_matlab_files(desk):
    truth = (CUBE[0] % 9 < 3) * (CUBE[0] % 9 + 1)
    scipy.io.savemat(path := desk.folder / "s.mat", {"gt": truth, "cube": CUBE.transpose(1, 2, 0)})
    scipy.io.savemat(own := desk.folder / "gt.mat", {"classes": truth})
    for label in ("gt", str(own)):
        features = desk.read(path, label=label)
        np.testing.assert_array_equal(features.cells, ROWS)
        np.testing.assert_array_equal(features.classes(), truth.ravel() - 1)
    scipy.io.savemat(path, {"X": ROWS, "y": truth.ravel()})
    features = desk.read(path, label="y")
    np.testing.assert_array_equal(features.cells, ROWS)
    np.testing.assert_array_equal(features.classes(), truth.ravel())


def test_matlab_s_hdf5_format(desk):
    """The file holds `cube`, `gt` and a text, and was laid out as MATLAB does, with h5py."""
    features = desk.read(Path(__file__).with_name("version_7_3.mat"), label="gt", bands="last")
    assert features.scene.shape == (5, 7)
    np.testing.assert_array_equal(features.cells, np.arange(105).reshape(35, 3))
    np.testing.assert_array_equal(features.classes(), np.arange(35) % 2)


def test_a_new_scene_is_matched_by_names_or_else_by_order(desk):
    def bands(prefix):
        return [raster(desk.folder / f"{prefix}{n}.tif", CUBE[n : n + 1]) for n in range(4)]

    features = desk.read(bands("may"), ignore="may2")
    for files in (bands("may")[::-1], bands("june"), raster(desk.folder / "all.tif")):
        np.testing.assert_array_equal(desk.again(files, features)[0].cells, ROWS[:, [0, 1, 3]])
    with pytest.raises(InputError, match="has 3 bands, and the model's had 4; it lacks 'may3'"):
        desk.again(bands("may")[:3], features)


def test_strips_that_cut_across_large_tiles(desk, rng, monkeypatch):
    monkeypatch.setattr(stack, "_BLOCK_PIXELS", 100 * 700)
    cube = rng.random((3, 300, 700), "f4")
    path = raster(desk.folder / "s.tif", cube, tiled=True, blockxsize=256, blockysize=256)
    np.testing.assert_array_equal(desk.read(path).cells, cube.reshape(3, -1).T)


def test_a_large_scene_is_sampled_and_then_read_in_bounded_memory(desk, rng, monkeypatch):
    monkeypatch.setattr(scenes, "MAX_ROWS", 2000)
    monkeypatch.setattr(stack, "_BLOCK_PIXELS", 3000)
    cube, known = rng.random((4, 1000, 300), "f4"), np.zeros((1, 1000, 300), "u1")
    cube[:, 500:520], known[0, [3, 700, 999], 5] = np.nan, [1, 2, 2]
    path, few = raster(desk.folder / "s.tif", cube), raster(desk.folder / "few.tif", known)
    tracemalloc.start()
    features = read_features(path, Options(known=str(few)))
    for block in read_blocks(path, features.recipe):
        image = block.scene.image(block.cells[:, 2], np.nan)
        assert np.array_equal(image, cube[2, slice(*block.scene.lines)], equal_nan=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < cube.nbytes / 4
    assert features.scene.is_sample and len(features.cells) == 2000
    np.testing.assert_array_equal(features.cells, cube.reshape(4, -1).T[features.scene.pixels])
    assert np.bincount(features.classes(features.known) + 1).tolist() == [1997, 1, 2]
    assert np.mean(features.scene.pixels < 150_000) == pytest.approx(0.51, abs=0.04)
