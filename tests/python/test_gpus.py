"""Arrays of PyTorch and CuPy. They skip without those libraries, or without a GPU."""

from types import SimpleNamespace

import numpy as np
import pytest
from module import assert_close, gpudyno, noise, powers, tone

# Keeps a stream busy for some tenths of a second.
CYCLES = 400_000_000
SPIN = 'extern "C" __global__ void spin(long long n) { for (n += clock64(); clock64() < n;); }'


@pytest.fixture(params=["torch", "cupy"])
def library(request):
    module = pytest.importorskip(request.param)
    if not module.cuda.is_available():
        pytest.skip("this machine has no CUDA GPU")
    if request.param == "torch":
        return SimpleNamespace(
            put=lambda host: module.from_numpy(host).cuda(),
            get=lambda card: card.cpu().numpy(),
            new_stream=lambda: module.cuda.stream(module.cuda.Stream()),
            stall=lambda: module.cuda._sleep(CYCLES),
            idle=lambda: module.cuda.current_stream().query(),
            wait=module.cuda.synchronize,
        )
    spin = module.RawKernel(SPIN, "spin")
    return SimpleNamespace(
        put=module.asarray,
        get=module.asnumpy,
        new_stream=lambda: module.cuda.Stream(non_blocking=True),
        stall=lambda: spin((1,), (1,), (np.int64(CYCLES),)),
        idle=lambda: module.cuda.get_current_stream().done,
        wait=module.cuda.runtime.deviceSynchronize,
    )


def test_spectra_stay_in_their_library(library):
    samples = noise(10_000)
    card = library.put(samples)
    found = gpudyno.spectra(card)
    assert type(found) is type(card)
    assert_close(library.get(found), powers(samples, 1024))
    assert_close(library.get(gpudyno.spectra(card[1:])), powers(samples[1:], 1024))
    assert_close(library.get(gpudyno.spectra(card[::2].conj())), powers(samples[::2].conj(), 1024))
    assert_close(gpudyno.spectra(samples, device="cuda:0"), powers(samples, 1024))


def test_work_follows_the_current_stream_and_is_not_waited_for(library):
    samples = noise(2**16)
    card = library.put(samples)
    library.wait()
    with library.new_stream():
        # Loading kernels and growing the allocator's pool may wait for the GPU.
        gpudyno.spectra(card)
        card *= 1
        library.stall()
        card *= 2
        found = gpudyno.spectra(card)
        assert not library.idle()
        assert_close(library.get(found), powers(2 * samples, 1024))


def test_searches_follow_the_current_stream(library):
    count = 64 * 1024
    planted = (np.arange(count) // 64 % 10 == 0) * tone(count, 7 / 64) * np.float32(3)
    card, extra = library.put(noise(count)), library.put(planted)
    library.wait()
    with library.new_stream():
        library.stall()
        card += extra
        assert set(gpudyno.spikes(card, 64)["bin"]) == {7}
        hits = gpudyno.pulses(card, 64)
    assert hits[hits["score"].argmax()]["bin"] == 7


def test_copies_follow_the_current_stream(library):
    host = noise(3_000_001)
    card, back = library.put(np.ones_like(host)), np.empty_like(host)
    library.wait()
    with library.new_stream():
        library.stall()
        card *= 0
        gpudyno.upload(card, host)
        library.stall()
        card *= 2
        gpudyno.download(back, card)
    assert np.array_equal(back, 2 * host)
    with pytest.raises(ValueError, match="the host's is"):
        gpudyno.upload(card, host[1:])


def test_tensors_in_host_memory():
    torch = pytest.importorskip("torch")
    samples = noise(4096)
    assert_close(gpudyno.spectra(torch.from_numpy(samples)).numpy(), powers(samples, 1024))
    with pytest.raises(ValueError, match="detach"):
        gpudyno.spectra(torch.zeros(4096, requires_grad=True))
