# Installation and packages.

PREFIX ?= /usr/local
RELEASE := hotgate-$(VERSION)
DESTINATION = $(DESTDIR)$(PREFIX)

# SOURCE:TARGET, the target being relative to the prefix.
INSTALLED_DATA := docs/hotgate.1:share/man/man1/hotgate.1 \
	ci/completion/hotgate.bash:share/bash-completion/completions/hotgate \
	ci/completion/_hotgate:share/zsh/site-functions/_hotgate \
	$(foreach file,$(wildcard docs/schemas/*.json),$(file):$(file:docs/%=share/hotgate/%)) \
	$(foreach file,$(wildcard ci/github/* ci/gitlab/* ci/hooks/*),$(file):share/hotgate/$(file)) \
	$(foreach file,$(wildcard README.md docs/*.md docs/images/*.png),$(file):share/doc/hotgate/$(file))

.PHONY: install uninstall dist deb

install: $(BUILD)/hotgate
	install -D -m 755 $< "$(DESTINATION)/bin/hotgate"
	@set -e; for pair in $(INSTALLED_DATA); do \
		if [ -x "$${pair%:*}" ]; then mode=755; else mode=644; fi; \
		install -D -m $$mode "$${pair%:*}" "$(DESTINATION)/$${pair#*:}"; \
	done

uninstall:
	rm -f "$(DESTINATION)/bin/hotgate"
	@for pair in $(INSTALLED_DATA); do rm -f "$(DESTINATION)/$${pair#*:}"; done
	@for folder in "$(DESTINATION)/share/hotgate" "$(DESTINATION)/share/doc/hotgate"; do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; \
	done

dist:
	@mkdir -p build
	git archive --prefix=$(RELEASE)/ --output=build/$(RELEASE).tar.gz HEAD

deb:
	@ci/install-deps.sh build package
	@rm -rf build/deb
	@$(MAKE) $(PARALLEL) install PREFIX=/usr DESTDIR=build/deb/debian/hotgate
	@ci/package/deb.sh build/deb $(VERSION) build
