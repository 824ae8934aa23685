"""Events, and the state that plain code derives from them."""
