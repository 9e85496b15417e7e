defaults: [plain, _self_]

mirror: true
