"""From working folders to projects: `places` looks at the disk, `grouping` and `names` are pure."""
