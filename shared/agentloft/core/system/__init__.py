"""All that differs by platform. No code outside this folder asks where it runs."""
