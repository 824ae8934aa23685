def findings_of(state):
    return []
