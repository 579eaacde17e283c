"""Two real Ray nodes on loopback. Prints their address, and runs until its input closes."""

import sys

if __name__ == "__main__":
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    try:
        for _ in range(2):
            cluster.add_node(
                num_cpus=1,
                include_dashboard=False,
                node_ip_address="127.0.0.1",
                object_store_memory=2**28,
            )
        print(cluster.address, flush=True)
        sys.stdin.read()
    finally:
        cluster.shutdown()
