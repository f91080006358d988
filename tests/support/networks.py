"""A staged tree as a pyAgrum network, in double precision."""

import pyagrum


def convert_to_pyagrum(model):
    network = pyagrum.BayesNet()
    for name, node in model.nodes.items():
        network.add(name, len(model.levels[name]))
        # A pyAgrum table lists its variables from the fastest to the slowest.
        for parent in reversed(node.parents):
            network.addArc(parent, name)
        network.cpt(name).fillWith(node.table.ravel().tolist())
    return network
