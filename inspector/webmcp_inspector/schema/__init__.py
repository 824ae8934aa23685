"""Input schemas: form descriptions, validation and drafts."""
