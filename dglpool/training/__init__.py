"""Private: fitting, cross-validation and saved models. The ways in are ``dglpool.fit`` and its neighbours."""

__all__: list[str] = []
