apiVersion: v2
name: earmark
description: Speaker verification that holds in noise
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
