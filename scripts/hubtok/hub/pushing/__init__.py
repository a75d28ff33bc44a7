"""The steps of a push: collect a bundle, plan against the repo, guard its users, commit, and verify."""
