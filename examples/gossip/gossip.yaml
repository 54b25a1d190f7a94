# Each node that hears the rumour tells six others, so all but about e^-6 of the nodes hear it.
#
#     covey run gossip.yaml --plugin gossip.so --metrics -
ticks: 40
actors:
  node: {behaviour: gossip, count: 100000, params: {fanout: 3, patience: 2}}
events:
  - {at: 1, send: {to: node/0, type: rumour, fields: {id: 7}}}
