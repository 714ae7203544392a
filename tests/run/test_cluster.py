import pytest

from textattack_disp.run import cluster


def test_a_ray_session_that_is_running_is_used_and_left_running(monkeypatch):
    # A real worker would spend most of the test on importing torch.
    class Doubler:
        def __init__(self, *_):
            pass

        def run(self, task):
            return [2 * task]

    ray = pytest.importorskip("ray")
    monkeypatch.setattr(cluster, "_RemoteWorker", Doubler)
    ray.init("local", num_cpus=1, include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        kept = ray.put("mine")
        assert list(cluster.Cluster("local").run([1, 2], None, None, {})) == [2, 4]
        assert ray.get(kept) == "mine"
        # This needs the one core, so our worker must have given it back.
        assert ray.get(ray.remote(lambda: 1).remote(), timeout=300) == 1
    finally:
        ray.shutdown()
