# make generate   Write the files of each example whose inputs have changed.
# make check      Fail if a generated file is stale or missing.
# make verify     Build the generated files with kustomize, and check every pod.
#
# In a checkout: make TOLERATE='node ../dist/tolerate.cjs'
TOLERATE ?= tolerate
EXAMPLES := kubespray local-volume manager hosted-csi
DEPFILES := $(EXAMPLES:%=%/generated/tolerate.d)

.PHONY: generate check verify
generate: $(DEPFILES)

# The depfile is the target, since a generated file that has not changed keeps its time.
%/generated/tolerate.d:
	$(TOLERATE) generate $* -o $*/generated --depfile $@

check:
	set -e; for name in $(EXAMPLES); do $(TOLERATE) generate $$name -o $$name/generated --check; done

verify: generate
	set -e; for name in $(EXAMPLES); do $(TOLERATE) verify $$name -o $$name/generated; done

# make brings an included file up to date first, and check must write nothing.
ifneq ($(MAKECMDGOALS),check)
include $(wildcard $(DEPFILES))
endif
