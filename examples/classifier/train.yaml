version: 1
build: mnist.py:build
members: members.npz
non_members: non_members.npz
policies: [classifier]
lira_models: 8
