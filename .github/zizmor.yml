rules:
  unpinned-uses:
    config:
      policies:
        # The examples' placeholder for this Action.
        OWNER/pdd-hook: ref-pin
        "*": hash-pin
