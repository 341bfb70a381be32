import copy
import io
import json

import pytest
import torch
import torch.nn.functional as F


def test_training_on_the_device_equals_training_on_the_cpu():
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Conv2d(1, 4, 3), torch.nn.BatchNorm2d(4), torch.nn.ReLU(),
                                 torch.nn.MaxPool2d(2), torch.nn.Flatten(), torch.nn.LayerNorm(36),
                                 torch.nn.Linear(36, 3))
    images, labels = torch.randn(5, 1, 8, 8), torch.tensor([0, 1, 2, 0, 1])

    def last_loss(device):
        model = copy.deepcopy(layers).to(device)
        optimizer = torch.optim.Adam(model.parameters())
        for _ in range(3):
            optimizer.zero_grad()
            loss = F.cross_entropy(model(images.to(device)), labels.to(device))
            loss.backward()
            optimizer.step()
        assert loss.device.type == device
        return loss.item()

    assert last_loss("cuda") == pytest.approx(last_loss("cpu"), rel=1e-4)


def test_views_share_memory_and_outputs_grow():
    x = torch.arange(12.0, device="cuda").view(3, 4)
    x[1:, ::2] = -1
    x.T[1].add_(100)
    assert x.tolist() == [[0, 101, 2, 3], [-1, 105, -1, 7], [-1, 109, -1, 11]]
    out = torch.empty(0, device="cuda")
    assert torch.add(x, 1, out=out) is out and out[2, 3].item() == 12
    assert x.T.to("cpu", torch.int64)[1].tolist() == [101, 105, 109]
    assert x[torch.tensor([2])].tolist() == [[-1, 109, -1, 11]]


def test_devices_do_not_mix():
    with pytest.raises(RuntimeError, match="same device"):
        torch.ones(3, device="cuda") + torch.ones(3)
    assert (torch.ones(3, device="cuda") + torch.tensor(1.0)).tolist() == [2, 2, 2]


def test_only_copies_cross_the_bus(warpscope):
    with warpscope.observe() as report:
        x = torch.ones(1000).cuda()
        (x * x).sum(0, keepdim=True).cpu()
    transfers = json.loads(report.json())["transfers"]
    assert (transfers["host_to_device"]["bytes"], transfers["device_to_host"]["bytes"]) == (4000, 4)


def test_halves_are_summed_in_floats():
    ones = torch.ones(1, 4096, device="cuda", dtype=torch.half)
    assert (ones @ ones.T).item() == 4096
    weights = torch.ones(4096, 2, device="cuda", requires_grad=True)
    with torch.autocast("cuda"):
        result = (ones @ weights).softmax(-1)
    result[0, 0].backward()
    assert result.dtype == torch.float and weights.grad[0].tolist() == [0.25, -0.25]


def test_tensors_are_copied_saved_and_freed():
    before = torch.cuda.memory_allocated()
    x = torch.randn(256, device="cuda")
    file = io.BytesIO()
    torch.save(copy.deepcopy(x), file)
    file.seek(0)
    assert torch.load(file).equal(x)
    del x
    assert torch.cuda.memory_allocated() == before
    with pytest.raises(torch.OutOfMemoryError):
        torch.empty(1 << 40, device="cuda")


def test_streams_and_events():
    side, start, end = torch.cuda.Stream(), torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    with torch.cuda.stream(side):
        assert torch.cuda.current_stream().cuda_stream == side.cuda_stream != 0
        start.record()
        torch.ones(1 << 20).cuda()
        end.record()
    end.synchronize()
    assert start.elapsed_time(end) > 0.05 and torch.cuda.current_stream() == torch.cuda.default_stream()
    assert torch.cuda.get_device_capability() == (9, 0)
