"""What `daily`, `weekly`, `monthly`, `session` and `blocks` share: the flags and JSON that ccusage has for them."""
