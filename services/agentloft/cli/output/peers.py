"""What several commands say about peers."""


def firewall_hint(port: int) -> str:
    return f"If one should be, allow UDP {port} through the firewall; under WSL2, set networkingMode=mirrored."
