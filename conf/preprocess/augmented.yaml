defaults: [viola_jones, _self_]

stretch: true
