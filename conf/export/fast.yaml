defaults: [plain, _self_]

quantise: true
