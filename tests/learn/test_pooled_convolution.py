import pytest
import torch
from torch import nn

from fluxplex.learn.models._pooled_convolution import pooled_convolution
from fluxplex.learn.models._threads import in_shares

pytestmark = pytest.mark.slow  # the kernels compile


def outputs(step, image, layer, upstream):
    pooled = step(image, layer)
    inputs = [x for x in (image, *layer.parameters()) if x.requires_grad]
    return [pooled, *torch.autograd.grad(pooled, inputs, upstream.to(pooled.dtype))]


def literal(image, layer):
    return nn.functional.max_pool2d(layer(image).relu(), 2, ceil_mode=True)


@pytest.mark.parametrize("side", [1, 2, 7, 30])
@pytest.mark.parametrize(("depth", "filters"), [(1, 32), (2, 32), (7, 32), (32, 64), (64, 64)])
def test_values_and_gradients_are_torchs(side, depth, filters):
    torch.manual_seed(side)
    layer = nn.Conv2d(depth, filters, 5, padding=2)
    image = torch.randn(3, depth, side, side).contiguous(memory_format=torch.channels_last)
    image[0] = 0.5  # ties in every window, as an empty layer gives
    upstream = torch.randn(3, filters, (side + 1) // 2, (side + 1) // 2)
    given = image.requires_grad_(depth >= 32), layer, upstream
    found = outputs(pooled_convolution, *given)
    assert "OnCPU" in found[0].grad_fn.name()
    torch.testing.assert_close(found, outputs(literal, *given), rtol=1e-4, atol=1e-4)


def test_in_bfloat16_they_differ_by_its_rounding():
    torch.manual_seed(0)
    image = torch.randn(2, 32, 9, 9).bfloat16().requires_grad_()
    given = image, nn.Conv2d(32, 64, 5, padding=2), torch.randn(2, 64, 5, 5)
    with torch.autocast("cpu", torch.bfloat16, cache_enabled=False):
        found, expected = (outputs(step, *given) for step in (pooled_convolution, literal))
    for ours, theirs in zip(found, expected, strict=True):
        assert (ours - theirs).abs().max() < 0.02 * theirs.abs().max()


@pytest.fixture
def three_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


@pytest.mark.usefixtures("three_threads")
def test_threads_share_the_samples_and_pass_an_interruption_on():
    assert in_shares(lambda rows: list(range(7))[rows], 7) == [[0, 1], [2, 3], [4, 5, 6]]
    test_values_and_gradients_are_torchs(7, 32, 64)
    calls = []

    def interrupted_once(rows):
        calls.append(rows)
        if calls[0] is rows and calls.count(rows) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        in_shares(interrupted_once, 7)
