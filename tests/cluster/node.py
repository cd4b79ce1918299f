"""`ray start`, kept to loopback.

As it comes, it looks up the route to 8.8.8.8 for its own address, and a head asks the clouds' metadata
addresses where it is, even with usage statistics off.
"""

import os
from unittest.mock import patch

if __name__ == "__main__":
    os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}  # for its children too
    from ray.scripts.scripts import main

    with (
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", True),
        patch("ray._private.services.node_ip_address_from_perspective", return_value="127.0.0.1"),
        patch("ray._private.node.Node.start_api_server"),
    ):
        main()
