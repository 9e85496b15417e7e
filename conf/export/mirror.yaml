defaults: [plain, _self_]

views: 2
